"""Includes run one way, the driver's lists agree, and the manual's links and paths exist."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"
PHASES = ["ir", "plan", "thread", "tune", "widen", "block"]


def folders_in_order():
    """The build's own list, with simt's phases in its place."""
    names = re.search(r"foreach\(folder ([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())[1]
    phases = " ".join(f"simt/{phase}" for phase in PHASES)
    return [*names.replace("simt", phases).split(), "json_tool"]


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


class Layout(unittest.TestCase):
    def test_a_folder_includes_only_itself_and_those_before_it(self):
        order = folders_in_order()

        def rank(path):
            return next(i for i, folder in enumerate(order) if path.startswith(folder + "/"))

        files = [path for path in SOURCE.rglob("*") if path.suffix in (".h", ".cpp", ".cu")]
        self.assertGreater(len(files), 100)
        upward = [
            f"{path.relative_to(SOURCE)} includes {included}"
            for path in files
            for included in re.findall(r'#include "(.*)"', path.read_text())
            if (SOURCE / included).exists() and rank(included) > rank(str(path.relative_to(SOURCE)))
        ]
        self.assertEqual(upward, [])

    def test_a_driver_function_is_declared_and_listed_or_else_refused(self):
        headers = [path.read_text() for path in (ROOT / "toolkit/include").rglob("*.h")]
        declared = set(re.findall(r"^CUresult (cu[A-Z]\w+)", "\n".join(headers), re.MULTILINE))
        table = (SOURCE / "abi/driver_functions.inc").read_text()
        listed = set(re.findall(r"ANYWARP_FUNCTION\((\w+)\)", table))
        refusals = (SOURCE / "driver/legacy/refused.cpp").read_text()
        refused = set(re.findall(r'"(cu[A-Z]\w+)"', refusals))
        self.assertGreater(min(len(listed), len(refused)), 50)
        # The list has the older revision of this one, which every driver has.
        self.assertEqual(declared - {"cuCtxCreate"}, listed)
        self.assertEqual(listed & refused, set())

    def test_the_manual_names_only_what_exists(self):
        broken = []
        for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
            text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors_of(target)):
                    broken.append(f"{page.name}: {path}#{anchor}")
            for path in re.findall(r"`((?:src|tests|toolkit)/[\w/.]*)`", text):
                if not (ROOT / path).exists():
                    broken.append(f"{page.name}: {path}")
        self.assertEqual(broken, [])


if __name__ == "__main__":
    unittest.main()
