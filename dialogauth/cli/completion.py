"""`dialogauth completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in SHELL.

    \b
    Examples:
      dialogauth completion bash >> ~/.bashrc
      dialogauth completion zsh >> ~/.zshrc
      dialogauth completion fish > ~/.config/fish/completions/dialogauth.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    root = context.find_root().command
    click.echo(completer(root, {}, "dialogauth", "_DIALOGAUTH_COMPLETE").source())
