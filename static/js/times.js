// Shows each <time> in the reader's own zone.
export function localizeTimes(root) {
  const today = new Date();
  for (const element of root.querySelectorAll?.("time[datetime*='T']") ?? []) {
    const moment = new Date(element.dateTime);
    const format = { hour: "numeric", minute: "2-digit" };
    if (moment.toDateString() !== today.toDateString()) Object.assign(format, { day: "numeric", month: "short" });
    if (moment.getFullYear() !== today.getFullYear()) format.year = "numeric";
    element.textContent = moment.toLocaleString(undefined, format);
    element.title = moment.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  }
}
