"""repositories.py DIRECTORY: serves a conda channel, a CRAN-style repository and a Python index on loopback.

DIRECTORY/packages.json lists the packages to make, each with `source` (conda, cran, archive, wheel or sdist),
`name` and `version`, and optionally `depends`, `suggests`, `code` and `install_script`. The conda packages
r-base and python only start the system's R and Python. The port goes to DIRECTORY/port, and the path of each
request to DIRECTORY/requests.
"""

import functools
import hashlib
import http.server
import io
import json
import pathlib
import subprocess
import sys
import tarfile
import tempfile
import zipfile

root = pathlib.Path(sys.argv[1])
python_version = f"{sys.version_info.major}.{sys.version_info.minor}"


def write_tar(path, files):
    """A value of `files` is text, bytes, or a path for a symbolic link."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:" + path.suffix[1:]) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.mode = 0o755
            if isinstance(content, pathlib.Path):
                member.type, member.linkname, content = tarfile.SYMTYPE, str(content), b""
            content = content.encode() if isinstance(content, str) else content
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def describe_r_library(package):
    fields = {"Package": package["name"], "Version": package["version"]}
    if package["source"] != "conda":
        fields["Imports"] = ", ".join(package.get("depends", []))
    fields["Suggests"] = ", ".join(package.get("suggests", []))
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def make_r_source(package):
    name = package["name"]
    files = {
        f"{name}/DESCRIPTION": describe_r_library(package),
        f"{name}/NAMESPACE": 'exportPattern("^[A-Za-z]")\n',
        f"{name}/R/code.R": package.get("code", f'{name}_version <- function() "{package["version"]}"\n'),
    }
    if "install_script" in package and package["source"] != "conda":
        files[f"{name}/configure"] = f"#!/bin/sh\n{package['install_script']}\n"
    return files


def make_installed_r_library(package):
    with tempfile.TemporaryDirectory() as temporary:
        library = pathlib.Path(temporary, "lib/R/library")
        library.mkdir(parents=True)
        write_tar(source := pathlib.Path(temporary, "source.tar.gz"), make_r_source(package))
        options = ["--no-docs", "--no-test-load", "--no-byte-compile", f"--library={library}"]
        subprocess.run(["R", "CMD", "INSTALL", *options, source], check=True, capture_output=True)
        return {str(f.relative_to(temporary)): f.read_bytes() for f in library.rglob("*") if f.is_file()}


def make_python_module(package):
    name = package.get("module", package["name"].replace("-", "_"))
    return {f"{name}.py": package.get("code", f'version = "{package["version"]}"\n')}


def describe_python_library(package):
    requirements = "".join(f"Requires-Dist: {name}\n" for name in package.get("depends", []))
    return f"Metadata-Version: 2.1\nName: {package['name']}\nVersion: {package['version']}\n{requirements}"


def make_conda_files(package):
    name = package["name"]
    if name == "r-base":
        start = '#!/bin/sh\nR_LIBS_USER=/env/base/lib/R/library exec /usr/bin/{} "$@"\n'
        return {f"bin/{program}": start.format(program) for program in ("R", "Rscript")}
    if name == "python":
        settings = "home = /usr/bin\ninclude-system-site-packages = true\n"
        return {"bin/python3": pathlib.Path("/usr/bin/python3"), "pyvenv.cfg": settings}
    if name.startswith("r-"):
        return make_installed_r_library(package | {"name": name[2:]})
    directory = f"lib/python{python_version}/site-packages"
    modules = {} if name in ("pip", "setuptools", "wheel") else make_python_module(package)
    return {f"{directory}/{path}": code for path, code in modules.items()} or {f"share/{name}": ""}


def add_conda_package(package, index):
    name = package["name"]
    runtime = [] if name in ("r-base", "python") else ["r-base" if name.startswith("r-") else "python"]
    record = {"name": name, "version": package["version"], "build": "0", "build_number": 0}
    record |= {"subdir": "noarch", "depends": runtime + package.get("depends", [])}
    files = make_conda_files(package)
    if "install_script" in package:
        files[f"bin/.{name}-post-link.sh"] = package["install_script"]
    files |= {"info/index.json": json.dumps(record), "info/files": "".join(f"{path}\n" for path in files)}
    write_tar(path := root / f"conda/noarch/{name}-{package['version']}-0.tar.bz2", files)
    content = path.read_bytes()
    index[path.name] = record | {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}


def add_python_package(package):
    stem = f"{package['name'].replace('-', '_')}-{package['version']}"
    directory = root / "python" / package["name"]
    directory.mkdir(parents=True, exist_ok=True)
    files = make_python_module(package)
    if package["source"] == "sdist":
        arguments = {"name": package["name"], "version": package["version"], "py_modules": [[*files][0][:-3]]}
        files["setup.py"] = (
            f"{package.get('install_script', '')}\nimport setuptools\nsetuptools.setup(**{arguments})\n"
        )
        write_tar(
            path := directory / f"{stem}.tar.gz", {f"{stem}/{name}": code for name, code in files.items()}
        )
    else:
        files[f"{stem}.dist-info/METADATA"] = describe_python_library(package)
        files[f"{stem}.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        files[f"{stem}.dist-info/RECORD"] = ""
        with zipfile.ZipFile(path := directory / f"{stem}-py3-none-any.whl", "w") as wheel:
            for name, content in files.items():
                wheel.writestr(name, content)
    with open(directory / "index.html", "a") as page:
        page.write(
            f'<a href="{path.name}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}">{path.name}</a>\n'
        )


def make_repositories(packages):
    conda_index = {}
    cran_index = []
    runtimes = {
        "r-base": "4.2.0",
        "python": f"{python_version}.0",
        "pip": "1",
        "setuptools": "1",
        "wheel": "1",
    }
    for package in [
        {"source": "conda", "name": name, "version": number} for name, number in runtimes.items()
    ] + packages:
        if package["source"] == "conda":
            add_conda_package(package, conda_index)
        elif package["source"] in ("cran", "archive"):
            directory = "" if package["source"] == "cran" else f"Archive/{package['name']}"
            name = f"{package['name']}_{package['version']}.tar.gz"
            write_tar(root / "cran/src/contrib" / directory / name, make_r_source(package))
            cran_index += [] if directory else [describe_r_library(package)]
        else:
            add_python_package(package)
    (root / "conda/noarch/repodata.json").write_text(json.dumps({"packages": conda_index}))
    (root / "cran/src/contrib").mkdir(parents=True, exist_ok=True)
    (root / "cran/src/contrib/PACKAGES").write_text("\n".join(cran_index))


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        with open(root / "requests", "a") as log:
            print(self.path, file=log)

    def translate_path(self, path):
        """Ignores a leading /token-*/, which stands for a credential."""
        return super().translate_path("/" + path.split("/", 2)[2] if path.startswith("/token-") else path)


make_repositories(json.loads((root / "packages.json").read_text()))
(root / "requests").touch()
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root))
(root / "port").write_text(str(server.server_port))
server.serve_forever()
