"""Tables, one topic a module."""

from governance.rooms import modules_of

modules_of(__name__)
