from tests.linux.conftest import line, namespaces  # noqa: F401
from tests.tools.conftest import ferrule  # noqa: F401
