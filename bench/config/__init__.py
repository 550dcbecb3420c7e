"""From the words of a command to plain settings. Only this package knows Hydra."""
