"""A notebook open on a real kernel, which is told only what each real front end tells it."""

import json
import os

import nbformat
from jupyter_client import KernelManager


class NoIds:
    """As the classic Notebook: it sends a cell's text, and nothing else."""

    def __init__(self, path):
        self.path, self.notebook, self.deleted = path, nbformat.read(path, 4), []

    def __enter__(self):
        self.manager = KernelManager()
        environment = os.environ | {"JPY_SESSION_NAME": ""}
        self.manager.start_kernel(cwd=str(self.path.parent), env=environment | self.environment())
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=120)
        self.prepare()
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def environment(self):
        return {}

    def prepare(self):
        pass

    def metadata(self, cell):
        return {}

    def on_comm(self, data):
        pass

    def silently(self, code):
        reply = self.client.execute_interactive(code, store_history=False, timeout=120)
        assert reply["content"]["status"] == "ok"

    def cell(self, text):
        found = (cell for cell in self.notebook.cells if text in cell.source)
        return min(found, key=lambda cell: cell.cell_type != "code")

    def add(self, above, source):
        cell = nbformat.v4.new_code_cell(source)
        self.notebook.cells.insert(self.notebook.cells.index(above) + 1, cell)
        return cell

    def delete(self, cell):
        """The kernel cannot know, until the notebook is saved."""
        self.notebook.cells.remove(cell)
        self.save()

    def as_file(self):
        return json.dumps(self.notebook)

    def save(self):
        self.path.write_text(self.as_file())

    def run(self, cell, source=None):
        """Gives what the cell shows."""
        cell = self.cell(cell) if isinstance(cell, str) else cell
        cell.update(source=source or cell.source, outputs=[])
        content = {"code": cell.source, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=self.metadata(cell))
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            kind, content = message["msg_type"], message["content"]
            is_ours = message["parent_header"].get("msg_id") == request["header"]["msg_id"]
            if kind in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))
            elif kind == "comm_msg":
                self.on_comm(content["data"])
            elif is_ours and content.get("execution_state") == "idle":
                return "".join(map(_shown, cell.outputs))

    def run_all(self):
        code = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        shown = {cell.source: self.run(cell) for cell in code}
        assert [out for cell in code for out in cell.outputs if "ename" in out] == []
        return shown


def _shown(output):
    return output.get("text") or output.get("evalue") or output.get("data", {})["text/plain"]


class VSCode(NoIds):
    def prepare(self):
        self.silently(f"__vsc_ipynb_file__ = {str(self.path)!r}")

    def metadata(self, cell):
        return {"cellId": f"vscode-notebook-cell:{self.path}#W{id(cell)}sZmlsZQ"}

    def delete(self, cell):
        self.deleted.append(cell)  # so that no other cell gets its id()
        super().delete(cell)


class LabThatCannotSave(NoIds):
    """As where the server lacks ipylab's extension."""

    def environment(self):
        return {"JPY_SESSION_NAME": str(self.path)}

    def metadata(self, cell):
        deleted, self.deleted = self.deleted, []
        return {"cellId": cell.id, "deletedCells": deleted}

    def delete(self, cell):
        self.notebook.cells.remove(cell)
        self.deleted.append(cell.id)


class Lab(LabThatCannotSave):
    def on_comm(self, data):
        if "docmanager:save" in str(data.get("content")):
            self.save()


AS_ON_COLAB = """
import json, sys, types
type(get_ipython()).__str__ = lambda _: "<google.colab._shell.Shell>"
def blocking_request(request_type, request="", timeout_sec=5):
    return {"ipynb": json.load(open(".browser"))} if request_type == "get_ipynb" else None
sys.modules["google"] = types.ModuleType("google")
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab"]._message = types.SimpleNamespace(blocking_request=blocking_request)
"""


class Colab(NoIds):
    """The notebook is no file beside the kernel. The browser gives it on request."""

    def prepare(self):
        self.path.unlink()
        self.path = self.path.with_name(".browser")
        self.silently(AS_ON_COLAB)

    def metadata(self, cell):
        self.save()
        return {"colab": {"cell_id": cell.id}}
