"""The LibreOffice tasks of `pillion eval office`, with a person typing, in English and in German."""

import re
import shutil
from pathlib import Path

import pytest

import pillion
from tests.apps.evaluation.suites import evaluate
from tests.apps.office.witness import major_version
from tests.support.locales import variables_for

SUITE = Path(pillion.__file__).parent / "evaluation/suites/office"
SETTINGS = "home/.config/libreoffice/4/user/registrymodifications.xcu"
IN_GERMAN = """<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooLocale"><value>de</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>de-DE</value></prop></item>
<item oor:path="/org.openoffice.Office.Linguistic/General"><prop oor:name="UILocale"><value>de</value></prop></item>
</oor:items>"""
GERMAN = {
    "Bold": "Fett",
    "Chart": "Diagramm",
    "Columns": "Spalten",
    "Condition": "Bedingung",
    "Conditional": "Bedingte Formatierung",
    "Currency": "Währung",
    "Data Fields": "Datenfelder",
    "Duplicate Slide": "Folie duplizieren",
    "Export Directly as PDF": "Direkt als PDF exportieren",
    "File": "Datei",
    "Find": "Suchen",
    "Find and Replace": "Suchen und ersetzen",
    "Finish": "Fertigstellen",
    "Good": "Gut",
    "Heading 1": "Überschrift 1",
    "Insert": "Einfügen",
    "Insert Table": "Tabelle einfügen",
    "is greater than": "ist größer als",
    "Line Spacing: 2": "Zeilenabstand: 2",
    "More rules": "Weitere Regeln",
    "Number Format": "Zahlenformat",
    "Paragraph Style": "Absatzvorlage",
    "Pivot Table": "Pivot-Tabelle",
    "Rename Sheet": "Tabelle umbenennen",
    "Replace": "Ersetzen",
    "Replace All": "Alle ersetzen",
    "Row Fields": "Zeilenfelder",
    "Rows": "Zeilen",
    "Save": "Speichern",
    "Save As": "Speichern unter",
    "Sort Descending": "Absteigend sortieren",
    "Use Text CSV Format": "CSV-Format verwenden",
}
"""The labels that the reference scripts name."""
RENAMED_SINCE_7 = {"Duplicate Slide": "Folie doppeln"}


def translate(suite, variables):
    labels = GERMAN | RENAMED_SINCE_7 if major_version() > 7 else GERMAN
    settings = "".join(f'"{name}={value}", ' for name, value in variables.items())
    for script in [suite / "prelude.js", *suite.glob("*.toml")]:
        text = re.sub(r'(?<=")[^"\n]+(?=")', lambda label: labels.get(label[0], label[0]), script.read_text())
        script.write_text(text.replace('["soffice"', f'["env", {settings}"soffice"'))
    checks = suite / "calc.py"
    checks.write_text(checks.read_text().replace('f"${price}.00"', 'f"{price},00 €"'))
    (suite / SETTINGS).write_text((suite / SETTINGS).read_text().replace("</oor:items>", IN_GERMAN))


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("language", ["en-US", "de"])
def test_every_task_in_libreoffice_passes_in_one_run(tmp_path, language):
    suite = shutil.copytree(SUITE, tmp_path / "suite")
    if language == "de":
        translate(suite, variables_for("de_DE", tmp_path))
    tasks = [task.stem for task in suite.glob("*.toml") if '"soffice"' in task.read_text()]
    _, records = evaluate(suite, tmp_path / "out", "--person", "--jobs", "2", "--task", ",".join(tasks))
    failures = [f"{name}: {record['reason']}" for name, record in records.items() if record["status"] != "passed"]
    assert not failures, "\n".join(failures)
    assert len(records) == len(tasks) > 0
