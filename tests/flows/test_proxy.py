"""docs/nginx.conf in a real nginx, with TLS. Only its names, ports and paths are changed."""

import ssl
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from tests.support.programs import need
from tests.support.server import PASSWORD, ROOT, Player, Server, wait_for
from tests.support.services import free_port
from tests.support.streams import listen

FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def make_certificate(folder):
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kariba"
    options += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([need("openssl"), *options.split()], cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "fullchain.pem")


@contextmanager
def nginx(folder, changes):
    example = (ROOT / "deploy/nginx.conf").read_text()
    for old, new in changes.items():
        assert old in example
        example = example.replace(old, new)
    scratch = "".join(f"{name}_temp_path {folder}/{name};" for name in FOLDERS)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{example}}}")
    with subprocess.Popen([need("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for(lambda: (folder / "pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    need("nginx")
    folder, plain, tls = tmp_path_factory.mktemp("proxy"), free_port(), free_port()
    url, trust = f"https://127.0.0.1:{tls}", make_certificate(folder)
    with Server(folder, {"KARIBA_BASE_URL": url, "KARIBA_TRUSTED_PROXIES": "127.0.0.1"}) as server:
        changes = {
            "127.0.0.1:8000": f"127.0.0.1:{server.port}",
            "listen 80;": f"listen 127.0.0.1:{plain};",
            "listen 443 ": f"listen 127.0.0.1:{tls} ",
            "/etc/ssl/kariba": str(folder),
            "/var/log/nginx": str(folder),
        }
        http = httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=30)
        with nginx(folder, changes), http:
            yield SimpleNamespace(
                http=http, url=url, plain=f"http://127.0.0.1:{plain}", server=server, folder=folder
            )


def test_a_move_arrives_on_a_stream_through_the_proxy(site):
    players = [Player(site.http), Player(site.http)]
    match = players[0].create()
    players[1].join(match).raise_for_status()
    mover = players[players[0].view(match)["to_move"]]
    with listen(site, f"/matches/{match['id']}/stream", mover.headers, after=0) as stream:
        moved = mover.move(match, mover.view(match)["legal_moves"][0]).raise_for_status()
        seq = moved.json()["seq"]
        assert stream.until(seq)[-1]["seq"] == seq


def test_the_sign_in_form_works_and_its_cookie_is_for_https_alone(site):
    form = {"username": Player(site.http).username, "password": PASSWORD}
    form["csrfmiddlewaretoken"] = site.http.get("/login").cookies["csrftoken"]
    assert site.http.post("/login", data=form, headers={"Origin": site.plain}).status_code == 403
    answer = site.http.post("/login", data=form, headers={"Origin": site.url})
    assert answer.is_redirect
    assert all("Secure" in cookie for cookie in answer.headers.get_list("Set-Cookie"))
    assert "sessionid" in answer.cookies
    site.http.cookies.clear()


def test_http_is_sent_on_to_https_but_for_the_probes(site):
    answer = site.http.get(f"{site.plain}/api/v1/server?a=1")
    assert (answer.status_code, answer.headers["Location"]) == (
        301,
        f"{site.url}/api/v1/server?a=1",
    )
    assert "max-age=31536000" in site.http.get("/login").headers["Strict-Transport-Security"]
    assert site.http.get(f"{site.plain}/healthz").status_code == 200


def test_a_proxy_that_names_no_scheme_causes_no_loop(site):
    assert site.server.http.get("/api/v1/server").status_code == 200


def test_the_proxy_logs_our_request_id_and_no_key(site):
    request_id = site.http.get("/reset-password/s3cret").headers["X-Request-ID"]
    log = site.folder / "kariba.log"
    wait_for(lambda: request_id in log.read_text())
    assert "s3cret" not in log.read_text()


def test_the_deployment_check_is_clean(site):
    checked = site.server.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr
