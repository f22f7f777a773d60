"""A stock OAuth library against a real server."""

import pytest
from authlib.common.security import generate_token
from authlib.integrations.requests_client import OAuth2Session

from tests.support.server import race
from tests.support.visits import REDIRECT, consent_in_a_browser


@pytest.mark.parametrize("confidential", [False, True])
def test_authlib_signs_in_with_pkce_moves_refreshes_and_revokes(server, confidential):
    match, players = server.match(first_seat=0)
    wanted = {"name": "Pocket", "redirect_uris": [REDIRECT], "confidential": confidential}
    app = players[1].post("/me/apps", wanted).json()
    found = server.http.get("/.well-known/oauth-authorization-server").json()
    options = {"scope": "read play", "redirect_uri": REDIRECT, "code_challenge_method": "S256"}
    url = f"{server.url}/api/v1/matches/{match['id']}"

    with OAuth2Session(app["id"], app["secret"], **options) as session:
        session.trust_env = False
        proof = {"code_verifier": generate_token(48)}
        start, state = session.create_authorization_url(found["authorization_endpoint"], **proof)
        back = consent_in_a_browser(server, players[0], start)
        session.fetch_token(
            found["token_endpoint"], authorization_response=back, state=state, **proof
        )
        move = session.get(url).json()["legal_moves"][0]
        assert session.post(f"{url}/moves", json=move).status_code == 201

        session.refresh_token(found["token_endpoint"])
        assert session.get(url).json()["to_move"] == 1

        form = {"grant_type": "refresh_token", "refresh_token": session.token["refresh_token"]}
        form |= {"client_id": app["id"], "client_secret": app["secret"] or ""}
        answers = race([lambda: server.http.post("/oauth/token", data=form)] * 4)
        assert sorted(answer.status_code for answer in answers) == [200, 400, 400, 400]

        ticket = session.post(f"{server.url}/api/v1/auth/ticket").json()
        with server.http.stream("GET", f"{url}/stream?ticket={ticket['ticket']}&after=0") as stream:
            assert any(line.startswith("data:") for line in stream.iter_lines())

        session.revoke_token(found["revocation_endpoint"], session.token["access_token"])
        assert session.get(url).status_code == 401
