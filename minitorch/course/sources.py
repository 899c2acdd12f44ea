"""Find, read and write source notebooks: the shipped lessons, or a teacher's own."""

from __future__ import annotations

import itertools
import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from minitorch.course import CourseError
from minitorch.serialization.atomic import replacing

# nbformat can take most of a second to load, so only what reads or writes a notebook imports it.
if TYPE_CHECKING:
    from nbformat import NotebookNode


def shipped_lessons() -> Path:
    """The folder of the course: inside the package when installed from a wheel, else in the checkout."""
    here = Path(__file__).resolve().parent
    packaged = here / "notebooks"
    return packaged if packaged.is_dir() else here.parents[1] / "notebooks"


def notebooks_in(folder: Path) -> list[Path]:
    """The notebooks directly in a folder, in the order of their names."""
    return sorted(path for path in folder.glob("[!.]*") if is_notebook(path))


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def find_lesson(name: str, folder: Path) -> Path:
    """The lesson that ``3``, ``03``, ``broadcasting`` or ``03-broadcasting.ipynb`` stands for."""
    lessons = notebooks_in(folder)
    for lesson in lessons:
        number, _, topic = lesson.stem.partition("-")
        if Path(name).name in (lesson.name, lesson.stem, topic) or name.zfill(2) == number:
            return lesson
    choices = ", ".join(lesson.stem for lesson in lessons) or "none"
    raise CourseError(f"There is no lesson {name!r} in {folder}. Its lessons are: {choices}.")


def select_notebooks(names: list[str]) -> list[Path]:
    """The notebooks that files, folders and lesson numbers stand for. No names at all mean the course."""
    selected = []
    for name in names or [str(shipped_lessons())]:
        path = Path(name)
        if path.is_dir():
            if not (notebooks := notebooks_in(path)):
                raise CourseError(f"{path} holds no notebooks (.ipynb files).")
            selected += notebooks
        elif path.exists() or path.name != name:
            selected.append(path)
        else:
            selected.append(find_lesson(name, shipped_lessons()))
    return selected


def read_notebook(path: Path) -> NotebookNode:
    """Read and validate a notebook. The same file always gives the same cell ids."""
    import nbformat

    try:
        content = json.loads(path.read_bytes())
        if content["nbformat"] != 4:
            raise ValueError(f"its format is version {content['nbformat']!r}, not 4")
        notebook = nbformat.v4.to_notebook_json(content)
        _name_cells(notebook)
        nbformat.validate(notebook)
        return notebook
    except nbformat.ValidationError as error:
        reason = f"{error.json_path} is not valid ({textwrap.shorten(error.message, 100)})"
    except json.JSONDecodeError as error:
        reason = f"it is not JSON ({error})"
    except KeyError as error:
        reason = f"it has no {error}"
    except (ValueError, TypeError, AttributeError) as error:
        reason = str(error)
    raise CourseError(
        f"{path} cannot be read as a notebook: {reason}. Mend it, or save it again from JupyterLab."
    )


def _name_cells(notebook: NotebookNode) -> None:
    # nbformat would fill the gaps with random ids, and the lesson would seem corrected at every reading.
    taken = {cell.get("id") for cell in notebook.cells}
    unused = (name for number in itertools.count(1) if (name := f"cell-{number}") not in taken)
    seen: set[str] = set()
    for cell in notebook.cells:
        if "id" not in cell or cell.id in seen:
            cell.id = next(unused)
        seen.add(cell.id)
    notebook.update(nbformat=4, nbformat_minor=max(int(notebook.nbformat_minor), 5))  # Ids came with 4.5.


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """The notebook as a file, the same on every system."""
    import nbformat

    return (nbformat.writes(notebook) + "\n").encode()


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whatever interrupts the writing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
