from django.contrib.auth.hashers import Argon2PasswordHasher

MAX_LENGTH = 256


class Argon2Hasher(Argon2PasswordHasher):
    """19 MiB a hash. At Django's 100 MiB, a few sign-ins at once would fill a small host."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
