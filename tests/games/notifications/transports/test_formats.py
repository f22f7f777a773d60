import pytest

from accounts.lib.api.codec import to_json
from games.notifications.transports import formats

GAP = "\N{ZERO WIDTH SPACE}"


def test_a_name_cannot_ping_or_mark_up_in_slack(message):
    body = formats.slack(message("<!channel> & @here", title="<@U1> _ana_"))
    safe = f"&lt;@{GAP}U1&gt; _ana_\n&lt;!channel&gt; &amp; @{GAP}here"
    assert body["blocks"][0]["text"] == {"type": "plain_text", "text": safe, "emoji": False}
    assert (body["text"], body["mrkdwn"]) == (f"{safe}\nhttps://kariba.example/matches/m", False)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("@everyone <@&1>", rf"@{GAP}everyone \<@{GAP}&1\>"),
        ("__ana__ ||x|| `y`", r"\_\_ana\_\_ \|\|x\|\| \`y\`"),
        ("[win](https://a.example)", r"\[win\](https\://a.example)"),
        ("-# a\n# b", r"\-\# a \# b"),
        ("12. moved", r"12\. moved"),
        ("Move by 18:30, ana-b.", "Move by 18:30, ana-b."),
    ],
)
def test_a_name_cannot_ping_or_mark_up_in_discord(message, line, shown):
    body = formats.discord(message(line))
    assert body["content"] == f"Your turn\n{shown}\nhttps://kariba.example/matches/m"
    assert body["allowed_mentions"] == {"parse": []}


@pytest.mark.parametrize("letter", ["_", "&", '"', "\x01a", "🐘"])
def test_a_long_message_fits_each_service_and_keeps_its_start_end_and_link(message, letter):
    long = message("Move by noon.", *[letter * 90] * 99, "Ana played.", title=letter * 999)
    slack, discord = formats.slack(long), formats.discord(long)["content"]
    assert max(len(slack["text"]), len(slack["blocks"][0]["text"]["text"])) <= 3000
    assert len(discord.encode("utf-16-le")) // 2 <= 2000
    assert discord.endswith(f"Ana played.\n{long.url}")
    for text in (slack["text"], discord, formats.push(long)["body"]):
        assert "Move by noon." in text
    for each in (long, message(letter * 9999)):
        assert len(to_json(formats.push(each))) <= 3993  # RFC 8291, section 4
