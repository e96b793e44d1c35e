"""Runs Python code for a test: one URL-encoded request on each line, and one line in reply."""

import os
import sys
import traceback
from urllib.parse import quote, unquote_plus

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
names = {}
for line in sys.stdin:
    try:
        names["answer"] = ""
        exec(unquote_plus(line.strip()), names)
        reply = "ok " + quote(str(names["answer"]))
    except BaseException:
        reply = "error " + quote(traceback.format_exc())
    print(reply, file=replies, flush=True)
