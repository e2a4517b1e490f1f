"""python -m simulator DIRECTORY < description.json"""

import json
import sys

from .create import create

try:
    print("created" if create(sys.argv[1], json.load(sys.stdin)) else "unchanged")
except ValueError as error:
    sys.exit(str(error))
