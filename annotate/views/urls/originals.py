from django.urls import URLPattern

in_project: list[URLPattern] = []
elsewhere: list[URLPattern] = []
