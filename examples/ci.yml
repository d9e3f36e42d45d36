name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.11", "3.12", "3.13"]
        database: [sqlite, postgres, mysql]
        dependencies: [oldest, newest]
        installer: [pip, uv]
        exclude:
          - {os: macos-latest, database: mysql}
          - {os: windows-latest, database: mysql}
          - {python: "3.13", dependencies: oldest}
        include:
          - {database: postgres, port: 5432}
          - {os: ubuntu-latest, python: pypy3.11, database: sqlite}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: ./test.sh ${{ matrix.database }} ${{ matrix.port }}
