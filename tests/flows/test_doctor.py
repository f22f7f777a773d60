from tests.support.server import Server
from tests.support.services import free_port
from tests.support.smtp import MailServer


def levels(done):
    return {line.split()[1]: line.split()[0] for line in done.stdout.splitlines()}


def test_a_healthy_site_has_no_problem(tmp_path, postgres_url, own_redis):
    with MailServer() as mail:
        env = {"DATABASE_URL": postgres_url, "REDIS_URL": own_redis.url, "EMAIL_URL": mail.url}
        with Server(tmp_path, env | {"KARIBA_EMAIL_FROM": "play@kariba.example"}) as site:
            site.wait_until_ready()
            done = site.command("doctor")
    assert done.returncode == 0, done.stdout
    for subject in ("database", "migrations", "sweep", "broker", "mail"):
        assert levels(done)[subject] == "ok"
    assert not mail.mails


def test_each_fault_is_named_and_no_password_is(tmp_path):
    nowhere = f"kariba:hunter2@127.0.0.1:{free_port()}"
    env = {
        "DATABASE_URL": f"postgres://{nowhere}/kariba",
        "REDIS_URL": f"redis://{nowhere}/0",
        "EMAIL_URL": f"smtp://{nowhere}",
        "KARIBA_BASEURL": "hunter2",
    }
    done = Server(tmp_path, env).command("doctor")
    assert "Problems: 4." in done.stderr
    assert done.returncode == 1
    for advice in ("mean KARIBA_BASE_URL?", "Check DATABASE_URL", "Check REDIS_URL", "EMAIL_URL"):
        assert advice in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_a_new_site_is_told_to_migrate(tmp_path):
    assert "Run `kariba migrate`" in Server(tmp_path).command("doctor").stdout


def test_its_advice_on_a_damaged_sqlite_file_works(tmp_path):
    site = Server(tmp_path)
    site.command("migrate")
    site.command("backup", "file")
    database = site.data_dir / "kariba.sqlite3"
    database.write_bytes(b"damaged" * 1000)
    assert f"{database}. If it is damaged" in site.command("doctor").stdout
    database.rename(tmp_path / "damaged")
    assert site.command("restore", "file").returncode == 0
