from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    form_template_name = "common/forms/form.html"
