"""A shell in a real terminal: a tmux server of the test's own."""
import shlex
import subprocess

from harness import wait_for

PROMPT = "ready>"


class Terminal:
    def __init__(self, folder, width=100, height=24):
        self.socket = folder / "tmux"
        self.tmux("new-session", "-d", "-x", width, "-y", height,
                  "env", f"PS1={PROMPT} ", "HISTFILE=", "bash", "--norc", "--noprofile")
        self.wait_text(PROMPT)

    def tmux(self, *args):
        return subprocess.run(
            ["env", "LC_ALL=C.UTF-8", "tmux", "-f", "/dev/null", "-S", self.socket,
             *map(str, args)],
            capture_output=True, encoding="utf-8", check=True, timeout=60).stdout

    def close(self):
        self.tmux("kill-server")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def run(self, *command):
        self.press("-l", shlex.join(map(str, command)) + "\n")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def state(self, variable):
        """One of tmux's format variables, such as cursor_flag."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def wait(self, condition, what):
        """The screen's lines, once they meet `condition`."""
        def met():
            lines[:] = self.tmux("capture-pane", "-p").splitlines()
            return condition(lines)
        lines = []
        try:
            wait_for(met, what)
        except AssertionError as error:
            raise AssertionError("\n".join([str(error), *lines])) from None
        return lines

    def wait_text(self, *texts):
        return self.wait(lambda lines: all(text in "\n".join(lines) for text in texts), texts)
