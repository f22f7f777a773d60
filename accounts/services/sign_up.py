"""Opening an account. `kariba_site.users.registration` decides who may."""

from django.contrib.auth.password_validation import validate_password
from django.db import transaction

from accounts import names, reserved_names
from accounts.emails import addresses
from accounts.lib.errors import as_faults_of
from accounts.models import User


def prepare_user(username: str, password: str, email: str = "") -> User:
    """Checks a new user and hashes their password, which is too slow for a transaction."""
    user = User(username=username.strip())
    with as_faults_of("username"):
        names.check(user.username)
    with as_faults_of("password"):
        validate_password(password, User(username=user.username, email=email))
    user.set_password(password)
    return user


@transaction.atomic
def save_user(user: User, email: str = "") -> User:
    with reserved_names.claiming(user):
        user.save(force_insert=True)
    if email:
        addresses.change(user, email)
    return user
