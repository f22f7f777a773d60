from django.urls import path

from kariba_site.web.friends import links, views

urlpatterns = [
    path("friends", views.friends_page, name="friends"),
    path("friends/add", views.add, name="add_friend"),
    path("friends/remove", views.remove, name="remove_friend"),
    path("friends/contact", views.choose_contact, name="choose_contact"),
    path("friends/link", links.replace, name="replace_friend_link"),
    path("befriend/<str:code>", links.befriend, name="befriend"),
    path("names", views.suggest_names, name="names"),
]
