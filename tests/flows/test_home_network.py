"""`serve --host 0.0.0.0` with no settings, and a phone: each in a network namespace of its own."""

import subprocess
import sys

import pytest

from tests.support.programs import need
from tests.support.server import ROOT, TIMEOUT_SECONDS, Server, wait_for

# It runs in the server's namespace, and makes the phone's inside it. Neither reaches anything else.
NETWORK = """
ip link set lo up
ip link add name docker0 type veth peer name spare
ip address add 192.168.99.1/24 dev docker0
ip link add name eth0 type veth peer name phone0
ip address add 10.0.0.20/24 dev eth0
ip link set eth0 up
unshare --net sh -c 'echo $$ > phone.pid; exec sleep 600' &
until [ -s phone.pid ]; do sleep 0.05; done
ip link set phone0 netns "$(cat phone.pid)"
nsenter --target "$(cat phone.pid)" --net sh -ec '
  ip address add 10.0.0.21/24 dev phone0; ip link set phone0 up'
exec "$@"
"""
PHONE = """
import sys, httpx
from tests.support.server import PASSWORD, Player
http = httpx.Client(base_url=sys.argv[1], trust_env=False, timeout=60, follow_redirects=True)
host, guest = Player(http), Player(http)
match = host.create()
link = match["join_url"]
def submit(page, **form):
    form["csrfmiddlewaretoken"] = http.cookies["csrftoken"]
    return http.post(page.url, data=form, headers={"Origin": sys.argv[1]}).raise_for_status()
submit(http.get("/login"), username=guest.username, password=PASSWORD)
submit(http.get(link).raise_for_status())
assert host.view(match)["status"] == "active"
waiting = guest.create()
assert waiting["join_url"] in http.get(f"/matches/{waiting['id']}").text
account = {"username": "mailed", "password": PASSWORD, "email": "mailed@kariba.example"}
http.post("/api/v1/auth/register", json=account).raise_for_status()
print(link)
"""


class HomeServer(Server):
    def start(self):
        kariba = self.program
        own_network = (need("unshare"), "--map-root-user", "--net")
        self.program = (*own_network, "sh", "-ec", NETWORK, "-", *kariba)
        self._launch(["serve", "--host", "0.0.0.0"], until="/api/v1/docs")
        return self

    def on_the_phone(self, script, *arguments):
        phone = ("--target", (self.folder / "phone.pid").read_text().strip(), "--net", "--user")
        command = [need("nsenter"), *phone, "--preserve-credentials", sys.executable, "-c", script]
        return subprocess.check_output(
            [*command, *arguments], cwd=ROOT, text=True, timeout=TIMEOUT_SECONDS
        )


@pytest.fixture
def home(tmp_path):
    need("ip")
    if subprocess.call([need("unshare"), "--map-root-user", "--net", "true"]):
        pytest.skip("needs network namespaces, which this system does not allow")
    with HomeServer(tmp_path) as server:
        yield server


def test_a_phone_joins_by_the_link_and_mail_links_to_the_same_address(home):
    url = "http://10.0.0.20:8000"
    assert f"On phones and other devices, open {url}\n" in home.log
    assert home.on_the_phone(PHONE, url).startswith(f"{url}/join/")
    mail = home.data_dir / "mail"
    wait_for(lambda: any(f"{url}/verify-email/" in each.read_text() for each in mail.glob("*")))
