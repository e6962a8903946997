from cardtable.core.extras import MissingExtraError as MissingExtraError
from cardtable.core.extras import require as require
