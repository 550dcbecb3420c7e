"""What the command line and Python share: a module for each thing that a user can ask for."""
