"""All that we import from allauth that it does not document. Check these on each upgrade."""

from allauth.core.context import request_context
from allauth.core.internal.httpkit import extract_basic_auth
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal import auth as totp
from allauth.mfa.utils import decrypt

__all__ = ["RecoveryCodes", "decrypt", "extract_basic_auth", "request_context", "totp"]
