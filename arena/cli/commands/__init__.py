"""The commands: a module for each command or group, and a folder for a group that needs several."""
