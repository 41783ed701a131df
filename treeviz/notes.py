"""Notes on what was guessed, sent to the `treeviz` logger.

The command line prints them all. In Python, only `warn` is heard until logging is configured.
"""

import logging

logger = logging.getLogger("treeviz")
note = logger.info
warn = logger.warning
