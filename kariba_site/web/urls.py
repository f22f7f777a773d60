from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.decorators.cache import never_cache

from kariba_site.web.sign_in import SignInPage

urlpatterns = [
    path("login", never_cache(SignInPage.as_view()), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
]
