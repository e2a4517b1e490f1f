"""Before OpenPBS 20 a MoM is told of none of a job's custom resources, so a variable of the job carries its switches.

It is JSON in hex, since a job's variables have no safe quoting. A runjob hook could not write it: PBS would log all of the
job's variables, and the first subjob of an array would go without.
"""

import binascii
import json

RELAY = "HPCOPS_SWITCHES"


def relayed_text(job):
    return str((job.Variable_List or {}).get(RELAY) or "")


def packed(values):
    return str(binascii.hexlify(json.dumps(values, sort_keys=True).encode("ascii")).decode("ascii"))


def unpacked(text):
    return json.loads(binascii.unhexlify(text).decode("ascii")) if text else {}
