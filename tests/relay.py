"""Stands in for `bearinglab` on PATH; see `forked_on_path` in background.py."""

import os
import sys
from multiprocessing.connection import Client

with Client(os.environ["RELAY_ADDRESS"]) as connection:
    connection.send((sys.argv[1:], dict(os.environ), os.path.realpath(os.curdir)))
    status, printed = connection.recv()
print(printed, end="", file=sys.stderr if status else sys.stdout)
sys.exit(status)
