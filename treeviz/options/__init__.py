"""Every option is declared once, and is a command-line flag, a keyword and a docs option."""
