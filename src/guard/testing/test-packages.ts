import { withoutVersion } from "../words.ts";

/** Each ecosystem's test and mocking frameworks. A name is a framework only in its own ecosystem. */
const FRAMEWORKS = {
  npm: String.raw`jest jest-(?!worker$|diff$|validate$).+ (?!eslint-).+-jest @jest/.+ @swc/jest vitest vitest-.+ @vitest/.+ mocha mocha-.+
    ts-mocha chai chai-.+ sinon sinon-.+ jasmine jasmine-.+ karma karma-.+ ava tap tape uvu qunit cypress @playwright/test
    @testing-library/.+ enzyme enzyme-.+ supertest nock msw fetch-mock axios-mock-adapter mock-fs testdouble proxyquire
    ts-mockito testcafe nightwatch protractor @cucumber/cucumber @vue/test-utils react-test-renderer @web/test-runner
    aws-sdk-client-mock fast-check miragejs testcontainers @pact-foundation/.+ @wdio/cli @std/(?:testing|expect)
    @types/(?:jest|mocha|chai|sinon|jasmine|supertest)`,
  python: String.raw`pytest pytest-.+ nose nose2 unittest2 mock asynctest tox nox hypothesis behave robotframework responses respx
    requests-mock httpretty vcrpy freezegun factory-boy flexmock mockito moto pyfakefs testfixtures
    fakeredis mongomock testcontainers`,
  go: String.raw`github\.com/(?:stretchr/testify|onsi/(?:ginkgo|gomega)|golang/mock|vektra/mockery|data-dog/go-sqlmock|jarcoal/httpmock|smartystreets/goconvey|h2non/gock)(?:/.*)?
    go\.uber\.org/mock(?:/.*)? gotest\.tools(?:/.*)? gopkg\.in/check\.v1`,
  rust: "mockall mockito wiremock httpmock rstest proptest quickcheck insta test-case cargo-nextest cargo-insta cargo-tarpaulin",
  ruby: "rspec rspec-.+ minitest minitest-.+ test-unit mocha webmock vcr capybara cucumber cucumber-.+ factory_bot.* shoulda.*",
  jvm: String.raw`junit junit-.+ testng mockito-.+ mockk mockk-.+ easymock powermock-.+ assertj-core kotest-.+ kotlin-test.*
    spock-.+ scalatest.* wiremock.* robolectric espresso-core spring-boot-starter-test`,
  dotnet: String.raw`(?:xunit|nunit|mstest|moq|nsubstitute|fakeiteasy|fluentassertions|tunit)(?:\..+)? nunit3testadapter microsoft\.net\.test\.sdk`,
  php: "phpunit/.+ pestphp/.+ mockery/mockery codeception/.+ behat/behat phpspec/.+",
  dart: "test flutter_test integration_test mockito mocktail bloc_test",
  elixir: "mox mock meck mimic ex_machina espec bypass",
  swift: "quick nimble cuckoo swift-testing swift-snapshot-testing",
  system:
    "(?:lib)?(?:gtest|gmock|cmocka|cppunit)(?:-dev)? googletest catch2 doctest bats bats-core python3?-pytest phpunit",
};

export type Ecosystem = keyof typeof FRAMEWORKS;

/** The framework that a package specification such as `pytest>=8` or `vitest@2` names, if it names one. */
export function testFramework(ecosystem: Ecosystem, spec: string): string | undefined {
  const pattern = new RegExp(`^(?:${FRAMEWORKS[ecosystem].split(/\s+/).join("|")})$`);
  const lowered = spec.slice(0, 200).toLowerCase();
  const [bare = ""] = withoutVersion(lowered.replace(/^(?:[^:]+@npm|npm|jsr|dev):/, "")).split(/[\s=<>~!^;:[]/, 1);
  const name = ecosystem === "python" ? bare.replaceAll("_", "-") : bare;
  return pattern.test(name) ? name : undefined;
}
