from django.urls import path

from kariba_site.web.guide import policies, rules

urlpatterns = [
    path("rules", rules.rules, name="rules"),
    path("terms", policies.terms, name="terms"),
    path("privacy", policies.privacy, name="privacy"),
]
