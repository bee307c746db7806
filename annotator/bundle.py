"""Where the theme and the demo are: in the wheel's own folder, or at the top of a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

SETTINGS_FILE = _ROOT / ".streamlit" / "config.toml"
DEMO_FOLDER = _ROOT / "data"
