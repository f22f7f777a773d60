"""The ready files in a real nginx and a real Caddy, with TLS, and only on loopback."""

import json
import os
import socket
import ssl
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from kariba_site.server.web import KEEP_ALIVE_SECONDS
from tests.support.programs import need
from tests.support.server import PASSWORD, ROOT, Player, Server, wait_for
from tests.support.services import free_port
from tests.support.streams import listen

FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
CADDYS_KEEP_ALIVE_SECONDS = 120  # where a Caddyfile names none


def only(proxy):
    return pytest.mark.parametrize("site", [proxy], indirect=True)


def make_certificate(folder):
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kariba"
    options += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([need("openssl"), *options.split()], cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "fullchain.pem")


def ready_file(name, changes):
    text = (ROOT / "deploy" / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def running(command, folder, **options):
    """A proxy, once it has written its process id."""
    with subprocess.Popen(command, **options) as process:
        try:
            wait_for(lambda: (folder / "pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield
        finally:
            process.kill()


def nginx(folder, upstream, plain, tls):
    changes = {
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
        "listen 80;": f"listen 127.0.0.1:{plain};",
        "listen 443 ": f"listen 127.0.0.1:{tls} ",
        "/etc/ssl/kariba": str(folder),
        "/var/log/nginx": str(folder),
    }
    example = ready_file("nginx.conf", changes)
    scratch = "".join(f"{name}_temp_path {folder}/{name};" for name in FOLDERS)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{example}}}")
    return running([need("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], folder)


def caddy(folder, upstream, _plain, tls):
    """It gets our certificate, and has no admin endpoint. So it has no plain port either."""
    changes = {
        "\tlog {": f"admin off\nauto_https off\nlog {{\noutput file {folder}/kariba.log",
        "kariba.example {": f"https://127.0.0.1:{tls} {{\nbind 127.0.0.1\n"
        f"tls {folder}/fullchain.pem {folder}/privkey.pem",
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
    }
    (folder / "Caddyfile").write_text(ready_file("Caddyfile", changes))
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
    command = [need("caddy"), "run", "--config", folder / "Caddyfile", "--pidfile", folder / "pid"]
    return running(command, folder, env={"PATH": os.environ["PATH"], **homes})


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module", params=[nginx, caddy])
def site(request, tmp_path_factory):
    need(request.param.__name__)
    folder, plain, tls = tmp_path_factory.mktemp("proxy"), free_port(), free_port()
    url, trust = f"https://127.0.0.1:{tls}", make_certificate(folder)
    with Server(folder, {"KARIBA_BASE_URL": url, "KARIBA_TRUSTED_PROXIES": "127.0.0.1"}) as server:
        http = httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=30)
        with request.param(folder, server.port, plain, tls), http:
            wait_for(lambda: is_listening(tls))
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


@only(nginx)
def test_http_is_sent_on_to_https_but_for_the_probes(site):
    answer = site.http.get(f"{site.plain}/api/v1/server?a=1")
    assert (answer.status_code, answer.headers["Location"]) == (
        301,
        f"{site.url}/api/v1/server?a=1",
    )
    assert "max-age=31536000" in site.http.get("/login").headers["Strict-Transport-Security"]
    assert site.http.get(f"{site.plain}/healthz").status_code == 200


@only(nginx)
def test_a_proxy_that_names_no_scheme_causes_no_loop(site):
    assert site.server.http.get("/api/v1/server").status_code == 200


@only(nginx)
def test_the_proxy_logs_our_request_id_and_no_key(site):
    request_id = site.http.get("/reset-password/s3cret").headers["X-Request-ID"]
    log = site.folder / "kariba.log"
    wait_for(lambda: request_id in log.read_text())
    assert "s3cret" not in log.read_text()


@only(nginx)
def test_the_deployment_check_is_clean(site):
    checked = site.server.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr


def test_caddy_logs_no_key_while_the_site_is_down(tmp_path):
    tls, trust = free_port(), make_certificate(tmp_path)
    with (
        socket.socket() as down,  # a port of our own that refuses connections
        httpx.Client(verify=trust, trust_env=False, timeout=30) as http,
    ):
        down.bind(("127.0.0.1", 0))
        with caddy(tmp_path, down.getsockname()[1], None, tls):
            wait_for(lambda: is_listening(tls))
            link = f"https://127.0.0.1:{tls}/reset-password/s3cret"
            assert http.get(link, headers={"Referer": link}).status_code == 502
            log = tmp_path / "kariba.log"
            wait_for(lambda: '"status":502' in log.read_text())
    assert "s3cret" not in log.read_text()


def test_caddy_closes_an_idle_connection_before_we_do():
    command = [need("caddy"), "adapt", "--config", ROOT / "deploy/Caddyfile"]
    (server,) = json.loads(subprocess.check_output(command))["apps"]["http"]["servers"].values()
    (proxy,) = server["routes"][0]["handle"][0]["routes"][0]["handle"]
    seconds = proxy["transport"]["keep_alive"]["idle_timeout"] / 10**9
    assert max(seconds, CADDYS_KEEP_ALIVE_SECONDS) < KEEP_ALIVE_SECONDS
