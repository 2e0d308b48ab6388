"""The CLI on a terminal: the shell, its completion, and progress."""

import fcntl
import os
import pty
import select
import socket
import struct
import subprocess
import termios
import time

import pytest

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000)"


class Terminal:
    """The CLI on a pseudo-terminal."""

    def __init__(self, lake, *arguments):
        self.screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        self.process = subprocess.Popen(
            lake.command(*arguments),
            env={**lake.env, "HOME": str(lake.path), "TERM": "xterm", "LC_ALL": "C"},
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text.encode() not in self.unread:
            left = deadline - time.monotonic()
            assert left > 0, f"no {text!r} in {self.unread!r}"
            assert select.select([self.screen], [], [], left)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.screen, 4096)
        self.unread = self.unread.split(text.encode(), 1)[1]

    def enter(self, keys, prompt="sandur> "):
        """Types once the line editor has shown its prompt and taken over the terminal."""
        self.wait_for(prompt)
        while termios.tcgetattr(self.screen)[3] & termios.ICANON:
            time.sleep(0.01)
        self.type(keys)


def test_the_shell(lake):
    with Terminal(lake, "sql") as shell:
        shell.enter("SELECT concat('氷;',\n")
        shell.enter("'河') AS s;\n", prompt="...> ")
        shell.wait_for("| 氷;河 |")
        shell.enter("SELECT nope;\n")
        shell.wait_for("Error: ")

        shell.enter("SELECT 'abandoned\n")
        shell.enter("\x03", prompt="...> ")
        shell.enter(f"SELECT 40 + 2; {ENDLESS};\n")
        shell.wait_for(" 42 |")
        shell.type("\x03")
        shell.wait_for("ancelled")

        shell.enter("SELECT 7 *\n")
        shell.enter("111;\n", prompt="...> ")
        shell.wait_for(" 777 |")
        shell.enter("\x04")
        assert shell.process.wait() == 0

    assert (lake.path / ".sandur_history").stat().st_mode & 0o077 == 0
    with Terminal(lake, "sql") as shell:
        shell.enter("\x1b[A\n")
        shell.wait_for(" 777 |")
        shell.enter("exit\n")
        assert shell.process.wait() == 0


@pytest.mark.parametrize(
    ("typed", "rest", "shown"),
    [
        ("sele", " 6 * 7;", " 42 |"),
        ("SELECT subs", "ing('Aletsch', 2);", "| letsch "),
        ("SELECT * FROM survey.gl", ";", " 23 |"),
        ("SELECT * FROM sur", ".glaciers;", " 23 |"),
        ("SELECT * FROM delta.gl", ";", " 23 |"),
        ("SELECT name FROM survey.glaciers g WHERE g.len", " = 23;", "| Aletsch |"),
        ("SELECT name FROM survey.glaciers WHERE top", " = 4158;", "| Aletsch |"),
        ("CALL system.sync", "();", "| Tables/glaciers |"),
    ],
)
def test_tab_completes_names(module_lake, typed, rest, shown):
    if not module_lake.shortcut_path("glaciers").exists():
        module_lake.sql(
            "CREATE NAMESPACE survey",
            "CREATE TABLE survey.glaciers AS SELECT 'Aletsch' name, 23 length_km, 4158 `top (m)`",
            "CALL system.create_shortcut('survey.glaciers')",
        )
    with Terminal(module_lake, "sql") as shell:
        shell.enter(typed)
        shell.wait_for(typed)
        shell.type("\t")
        assert select.select([shell.screen], [], [], 120)[0]
        shell.type(rest + "\n")
        shell.wait_for(shown)


def test_tab_lists_choices_and_stays_a_tab_in_pasted_text(lake):
    lake.sql("CREATE TABLE orders (id int)", "CREATE TABLE origins (id int)")
    with Terminal(lake, "sql") as shell:
        shell.enter("SELECT * FROM or\t")
        shell.wait_for("orders  origins")
        shell.type("ders;\n")
        shell.wait_for("| id |")
        shell.enter("SELECT\tascii('se\t'), length('se\t') * 111;\n")
        shell.wait_for(" 333 |")


def test_a_long_job_shows_progress_on_a_terminal_only(lake):
    with Terminal(lake, "sql", "-e", ENDLESS) as terminal:
        terminal.wait_for("Running [")
        terminal.wait_for(" 1 s")
        terminal.type("\x03")
        terminal.wait_for("\x1b[KError: ")
    with pytest.raises(subprocess.TimeoutExpired) as stopped:
        subprocess.run(lake.command("sql", "-e", ENDLESS), env=lake.env, capture_output=True, timeout=1)
    assert not stopped.value.stderr


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("model init", "Profiling"),
        ("report {model} -o {out}", "Reading"),
        ("powerbi {model} -o {out}", "Exporting"),
    ],
)
def test_work_on_a_model_shows_progress(lake, command, label):
    model = lake.path / "model.yaml"
    model.write_text("{version: 1, name: m, datasets: [{name: t, source: Tables/t}]}")
    arguments = [word.format(model=model, out=lake.path / "out") for word in command.split()]
    with socket.create_server(("127.0.0.1", 0)) as silent_store:
        lake.env |= {"SANDUR_LAKEHOUSE": "s3://bucket/lake", "AWS_EC2_METADATA_DISABLED": "true"}
        lake.conf |= {
            "fs.s3a.endpoint": f"http://127.0.0.1:{silent_store.getsockname()[1]}",
            "fs.s3a.endpoint.region": "us-east-1",
            "fs.s3a.path.style.access": "true",
            "fs.s3a.access.key": "key",
            "fs.s3a.secret.key": "secret",
        }
        with Terminal(lake, *arguments) as terminal:
            terminal.wait_for(f"{label} [")
