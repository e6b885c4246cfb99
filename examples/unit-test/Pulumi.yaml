name: unit-test
description: A program with its own mocha test, which needs no Google account and no Pulumi CLI
runtime: nodejs
