"""Django's admin for a table of products. Its arguments are a folder for its data, and the password of `clerk`.

It prints its port. While the folder has a file `renamed`, the Save button has another label.
"""

import sys
from pathlib import Path

import django
from django.conf import settings

FOLDER = Path(sys.argv[1])
CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
PROCESSORS = ["template.context_processors.request", "contrib.auth.context_processors.auth"]
PROCESSORS += ["contrib.messages.context_processors.messages"]
MIDDLEWARE = ["sessions.middleware.SessionMiddleware", "auth.middleware.AuthenticationMiddleware"]
MIDDLEWARE += ["messages.middleware.MessageMiddleware"]
settings.configure(
    SECRET_KEY="for a test",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF="__main__",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in CONTRIB), "__main__"],
    MIDDLEWARE=["__main__.renaming", *(f"django.contrib.{name}" for name in MIDDLEWARE)],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": FOLDER / "shop.sqlite3"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": [f"django.{name}" for name in PROCESSORS]},
        }
    ],
)
django.setup()

from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.contrib.staticfiles.handlers import StaticFilesHandler  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.servers import basehttp  # noqa: E402
from django.core.validators import MinValueValidator  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import models  # noqa: E402
from django.urls import path  # noqa: E402


class Product(models.Model):
    name = models.CharField(max_length=60, unique=True)
    price = models.DecimalField(max_digits=8, decimal_places=2, validators=[MinValueValidator(0)])
    aisle = models.CharField(max_length=9, choices=[(name, name) for name in ("Garden", "Kitchen", "Tools")])
    in_stock = models.BooleanField(default=False)

    class Meta:
        app_label, db_table = "__main__", "product"

    def __str__(self):
        return self.name


def renaming(respond):
    def middleware(request):
        response = respond(request)
        if (FOLDER / "renamed").exists():
            response.content = response.content.replace(b'value="Save"', b'value="Keep"')
        return response

    return middleware


admin.site.register(Product, list_display=["id", "name", "price"], search_fields=["name"])
urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", run_syncdb=True, verbosity=0)
with django.db.connection.schema_editor() as editor:
    if "product" not in django.db.connection.introspection.table_names():
        editor.create_model(Product)
User.objects.create_superuser("clerk", password=sys.argv[2])
application = StaticFilesHandler(get_wsgi_application())
basehttp.run("127.0.0.1", 0, application, threading=True, on_bind=lambda port: print(port, flush=True))
