"""Run a source notebook again and save it clean: with its pictures, and with nothing that varies by run."""

from __future__ import annotations

from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from minitorch.course import CourseError
from minitorch.course.copies import is_check
from minitorch.course.sources import notebook_bytes, read_notebook, write_atomically

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
SECONDS_PER_CELL = 600


def refresh(path: Path) -> None:
    """Run and clean the notebook at ``path``. If a cell or a check fails, the file stays as it was."""
    original = path.read_bytes()
    notebook = read_notebook(path)
    try:
        execute(notebook, path.parent)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise CourseError(f"{path} is left as it was, because it does not run.\n{error}") from None
    for number, cell in enumerate(notebook.cells, start=1):
        if is_check(cell) and any(output.get("name") == "stderr" for output in cell.outputs):
            raise CourseError(
                f"{path} is left as it was, because the check in cell {number} gives its own solution "
                f"no marks.\n{printed_by(cell)}"
            )
    if path.read_bytes() != original:
        raise CourseError(f"{path} was edited while it ran, and the edit is kept. Refresh it again.")
    clean(notebook)
    write_atomically(path, notebook_bytes(notebook))


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell with ``folder`` as the working directory, and store the outputs in ``notebook``."""
    # With no folders to search, Jupyter starts the kernel of this very Python.
    kernel = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    NotebookClient(
        notebook,
        km=kernel,
        resources={"metadata": {"path": str(folder)}},
        timeout=SECONDS_PER_CELL,
        coalesce_streams=True,
        store_widget_state=False,
    ).execute(cleanup_kc=True)


def clean(notebook: NotebookNode) -> None:
    """Remove what belongs to one run or one machine. Of a widget, the picture stays."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for key in ("execution", "ExecuteTime", "trusted"):
            cell.metadata.pop(key, None)
        for output in cell.get("outputs", []):
            # With no kernel behind it, a view shows "model not found" in place of the picture.
            output.get("data", {}).pop(WIDGET_VIEW, None)
            if output.output_type == "error":
                output.traceback = [f"{output.ename}: {output.evalue}"]  # The frames name local paths.


def printed_by(cell: NotebookNode) -> str:
    """The text of a cell's outputs."""
    texts = (output.get("text") or output.get("data", {}).get("text/plain", "") for output in cell.outputs)
    return "\n".join(texts)
