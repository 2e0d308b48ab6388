"""Bundles web/ into the report page, and writes it as the C++ that report/html/template.h declares.

usage: bundle_page.py NODE_MODULES OUTPUT.cc
"""

import base64
import hashlib
import re
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "web/src"
CREDIT = "/* Includes Apache ECharts (Apache License 2.0) and ZRender (BSD 3-Clause License). */"


def bundle(modules: Path, entry: str) -> str:
    command = [f"{modules}/.bin/esbuild", str(SOURCES / entry), "--bundle", "--minify", "--log-level=warning"]
    # tsconfig.json's paths are for the type checker: ECharts' own exports map chooses what is bundled.
    options = ["--target=es2022", "--tsconfig-raw={}", f"--alias:echarts={modules / 'echarts'}"]
    return subprocess.run([*command, *options], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def constant(name: str, text: str) -> str:
    return f'constinit const std::string_view {name} = R"sandur({text})sandur"sv;\n'


def main(modules: Path, output: Path) -> None:
    script = CREDIT + bundle(modules, "main.ts")
    if re.search(r"</script|<!--", script, re.IGNORECASE):
        sys.exit("the bundle holds text that would end its script element")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = (SOURCES / "page.html").read_text(encoding="utf-8")
    before, after = page.replace("@DIGEST@", digest).split('"@REPORT@"')
    output.write_text(
        '#include "report/html/template.h"\n'
        "using namespace std::literals;\n"
        + constant(
            "sandur::report::kPageStart", before.replace("/*@STYLE@*/", bundle(modules, "style/index.css"))
        )
        + constant("sandur::report::kPageEnd", after.replace("/*@SCRIPT@*/", script)),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
