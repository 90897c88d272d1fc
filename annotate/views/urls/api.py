from django.urls import URLPattern, URLResolver

elsewhere: list[URLPattern | URLResolver] = []
