import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps the tests of one matrix column, or of one `module_desktop`, on one xdist worker, which sets it up once."""
    for item in items:
        module = item.nodeid.partition("::")[0]
        if "column" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(f"{module}:{item.callspec.params['column']}"))
        elif "module_desktop" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(module))


@pytest.fixture(autouse=True)
def without_ocr(request, monkeypatch):
    """OCR takes seconds for each picture, so it counts as installed only in tests/apps/ocr."""
    if request.path.parent.name != "ocr":
        monkeypatch.setattr("pillion.backends.ocr.installed", lambda: False)
