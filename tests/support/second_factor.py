"""An authenticator app, built on another library than the server's."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from tests.support.api import PASSWORD, ok


class App:
    def __init__(self, secret):
        self.totp = TOTP(base64.b32decode(secret), 6, SHA1(), 30)

    @classmethod
    def set_up(cls, player):
        app = cls(ok(player.post("/me/mfa", {"password": PASSWORD}))["secret"])
        confirmed = ok(player.post("/me/mfa/confirm", {"code": app.code(steps=-1)}))
        app.recovery_codes = confirmed["recovery_codes"]
        return app

    def code(self, steps=0):
        return self.totp.generate(time.time() + 30 * steps).decode()
