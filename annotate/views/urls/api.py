from django.urls import URLPattern, URLResolver, path

from annotate.api import root
from annotate.views import tokens

elsewhere: list[URLPattern | URLResolver] = [
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
    path(root.PREFIX, root.urls()),
]
