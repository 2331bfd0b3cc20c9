// Applies the chosen theme before the first paint, so it is not a module.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
