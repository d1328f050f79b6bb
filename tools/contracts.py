"""An import-linter contract of our own."""

from collections import Counter

from importlinter import Contract, ContractCheck, fields, output


class FolderSize(Contract):
    """No package holds more than `most` modules of its own."""

    most = fields.IntegerField(minimum=1)

    def check(self, graph, verbose):
        modules = (name for name in graph.modules if "." in name and not graph.find_children(name))
        sizes = Counter(name.rpartition(".")[0] for name in modules)
        # Each also has its __init__.
        crowded = {package: size + 1 for package, size in sizes.items() if size + 1 > self.most}
        return ContractCheck(kept=not crowded, metadata=crowded)

    def render_broken_contract(self, check):
        for package, size in check.metadata.items():
            output.print_error(f"{package} holds {size} modules. Group some in a package.")
