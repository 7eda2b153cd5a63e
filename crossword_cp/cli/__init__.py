"""The command line: a file for each command. Nothing else prints or exits."""
