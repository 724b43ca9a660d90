"""Completion for bash, as a fixed list, since a small box takes a second to start Python."""

from typing import Any

import typer.main

import ferrule.cli  # noqa: F401 (registers the commands)
from ferrule.cli.app import app
from setup.deb.command import LACKING

_SCRIPT = """\
_ferrule() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} choices=
    if ((COMP_CWORD == 1)); then
        choices="{commands} --help --version"
    elif [[ $word == -* ]]; then
        case ${{COMP_WORDS[1]}} in
{cases}
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _ferrule ferrule
"""


def script() -> str:
    group: Any = typer.main.get_command(app)
    options = {
        name: [word for each in command.params for word in each.opts if word.startswith("--")]
        for name, command in group.commands.items()
        if name not in LACKING
    }
    cases = [
        f'        {name}) choices="{" ".join([*words, "--help"])}" ;;'
        for name, words in options.items()
    ]
    return _SCRIPT.format(commands=" ".join(options), cases="\n".join(cases))
