"""Types applicants into workbooks in LibreOffice. Runs under the system's Python, which has the UNO bridge.

It never asks for a recalculation, so the results are the ones a person would see.
"""

import json
import os
import subprocess
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(600):
        try:
            context = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        except NoConnectException:
            time.sleep(0.2)
    raise SystemExit("LibreOffice did not start")


def calculate(desktop, file, applicants, results):
    book = desktop.loadComponentFromURL(file, "_blank", 0, (PropertyValue(Name="Hidden", Value=True),))
    cells = {name: book.NamedRanges.getByName(name).ReferredCells for name in (*applicants[0], *results)}
    for applicant in applicants:
        for name, value in applicant.items():
            cells[name].setDataArray((("" if value is None else value,),))
        found = (cells[name].getDataArray()[0][0] for name in results)
        yield [{"": None, None: "error"}.get(value, value) for value in found]
    book.close(True)


if __name__ == "__main__":
    soffice, profile = sys.argv[1:]
    pipe = f"pipe,name=scorecard{os.getpid()};urp;"
    command = [soffice, f"-env:UserInstallation={profile}", "--headless", "--norestore", f"--accept={pipe}"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
        desktop = connect(pipe)
        try:
            print(json.dumps([list(calculate(desktop, **job)) for job in json.load(sys.stdin)]))
        finally:
            desktop.terminate()
