"""Every option, declared once: each is a command-line flag, a keyword and a docs option."""
