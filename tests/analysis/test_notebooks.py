import nbformat
import pytest
from nbclient import NotebookClient


@pytest.mark.parametrize(
    ("name", "shown"), [("errors", "Likely causes of the error"), ("graph", "<svg"), ("proofs", "<svg")]
)
def test_the_notebook_runs_and_shows_its_pictures(pytestconfig, name, shown):
    folder = pytestconfig.rootpath / "notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    results = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(shown in result.get("text/html", "") for result in results)
    assert all(result.get("text/plain") != "[]" for result in results)
