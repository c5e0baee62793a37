
python3 -c 'import pytest' 2>/dev/null || { apt-get update && apt-get install -y python3-pytest; }
