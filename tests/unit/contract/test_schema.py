import json
import subprocess
import sys
from importlib.metadata import version

import pytest

import pillion
from pillion.contract.schema import input_schema
from pillion.contract.tools import TOOLS


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_schema_is_one_that_every_client_reads(tool):
    schema = input_schema(tool)
    assert list(schema["properties"].keys() ^ tool.arguments.model_fields.keys()) == []
    assert len(json.dumps(schema)) < 4000
    assert len(tool.description) < 2048
    for field in schema["properties"].values():
        assert field["type"] in ("string", "integer", "number", "boolean", "array")
        assert set(field) <= {"type", "enum", "description", "items"}
        assert ("items" in field) == (field["type"] == "array")


def test_what_is_generated_from_the_contract_is_up_to_date(pytestconfig):
    subprocess.run([sys.executable, pytestconfig.rootpath / "scripts/generate.py", "--check"], check=True)


def test_the_version_is_the_same_everywhere(pytestconfig):
    package = json.loads((pytestconfig.rootpath / "clients/typescript/package.json").read_text())
    assert version("pillion") == pillion.__version__ == package["version"]
