"""The works that a report's methods may cite, numbered in the order of their first use."""

from dataclasses import dataclass, field

from analysis.reporting.report import Report

REFERENCES = {
    "barnard": "Barnard J, Rubin DB. Small-sample degrees of freedom with multiple imputation. "
    "Biometrika 1999;86:948–955.",
    "bonett": "Bonett DG, Price RM. Adjusted Wald confidence interval for a difference of binomial "
    "proportions based on paired data. Journal of Educational and Behavioral Statistics "
    "2012;37:479–488.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "1988;44:837–845.",
    "firth": "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.",
    "friedman": "Friedman J, Hastie T, Tibshirani R. Regularization paths for generalized linear "
    "models via coordinate descent. Journal of Statistical Software 2010;33(1):1–22.",
    "harrell": "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues in developing "
    "models, evaluating assumptions and adequacy, and measuring and reducing errors. Statistics in "
    "Medicine 1996;15:361–387.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal "
    "of Statistics 1979;6:65–70.",
    "li": "Li KH, Raghunathan TE, Rubin DB. Large-sample significance levels from multiply imputed "
    "data using moment-based statistics and an F reference distribution. Journal of the American "
    "Statistical Association 1991;86:1065–1073.",
    "mcclish": "McClish DK. Analyzing a portion of the ROC curve. Medical Decision Making "
    "1989;9:190–195.",
    "muller": "Muller CJ, MacLehose RF. Estimating predicted probabilities from logistic "
    "regression: different methods correspond to different target populations. International "
    "Journal of Epidemiology 2014;43:962–970.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Statistics in Medicine "
    "2006;25:559–573.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics "
    "1997;53:567–578.",
    "puhr": "Puhr R, Heinze G, Nold M, Lusa L, Geroldinger A. Firth's logistic regression with "
    "rare events: accurate effect estimates and predictions? Statistics in Medicine "
    "2017;36:2302–2317.",
    "reiter": "Reiter JP. Small-sample degrees of freedom for multi-component significance tests "
    "with multiple imputation for missing data. Biometrika 2007;94:502–508.",
    "riley": "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a "
    "multivariable prediction model: Part II – binary and time-to-event outcomes. Statistics in "
    "Medicine 2019;38:1276–1296.",
    "riley validation": "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external "
    "validation of a clinical prediction model with a binary outcome. Statistics in Medicine "
    "2021;40:4230–4251.",
    "rubin": "Rubin DB. Multiple Imputation for Nonresponse in Surveys. New York: Wiley; 1987.",
    "simel": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size "
    "estimation for diagnostic test studies. Journal of Clinical Epidemiology 1991;44:763–770.",
    "simon": "Simon N, Tibshirani R. Standardization and the group lasso penalty. Statistica "
    "Sinica 2012;22:983–1001.",
    "tripod": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    "reporting clinical prediction models that use regression or machine learning methods. BMJ "
    "2024;385:e078378.",
    "van calster": "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. "
    "Calibration: the Achilles heel of predictive analytics. BMC Medicine 2019;17:230.",
    "vergouwe case mix": "Vergouwe Y, Moons KGM, Steyerberg EW. External validity of risk models: "
    "use of benchmark values to disentangle a case-mix effect from incorrect coefficients. "
    "American Journal of Epidemiology 2010;172:971–980.",
    "vergouwe update": "Vergouwe Y, Nieboer D, Oostenbrink R, et al. A closed testing procedure to "
    "select an appropriate method for updating prediction models. Statistics in Medicine "
    "2017;36:4529–4539.",
    "vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    "prediction models. Medical Decision Making 2006;26:565–574.",
    "von hippel": "von Hippel PT. How many imputations do you need? A two-stage calculation using "
    "a quadratic rule. Sociological Methods and Research 2020;49:699–718.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association 1927;22:209–212.",
    "wood": "Wood AM, White IR, Royston P. How should variable selection be performed with "
    "multiply imputed data? Statistics in Medicine 2008;27:3227–3246.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32–35.",
}


@dataclass
class Methods:
    """A methods section: its paragraphs, and the keys of the works that they cite."""

    paragraphs: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)

    def cite(self, key: str) -> str:
        """Give a work's number, as ``[2]``. A key that is not listed above is the reference."""
        if key not in self.cited:
            self.cited.append(key)
        return f"[{self.cited.index(key) + 1}]"

    def show(self, report: Report) -> None:
        """Write the paragraphs, and then the references."""
        for paragraph in self.paragraphs:
            report.say(paragraph)
        if self.cited:
            report.heading("References")
        for key in self.cited:
            report.say(f"{self.cite(key)} {REFERENCES.get(key, key)}")
        report.record(methods=report.worded(self.paragraphs))
