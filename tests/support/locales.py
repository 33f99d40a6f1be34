"""Runs an app in another language, whichever locales the machine has."""

import subprocess


def variables_for(language, folder):
    """The variables for a language such as `de_DE`. Its locale is compiled into `folder`."""
    name = f"{language}.UTF-8"
    if not (folder / name).exists():
        subprocess.run(["localedef", "-i", language, "-f", "UTF-8", folder / name], check=True)
    return {"LOCPATH": str(folder), "LANG": name, "LANGUAGE": language}
