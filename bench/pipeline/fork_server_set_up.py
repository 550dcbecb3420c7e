"""The fork server's first import. Looking for garbage would add a fifth to the time of the rest.

Each worker turns the collector on again.
"""

import gc

gc.disable()
